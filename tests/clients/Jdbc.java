import java.math.BigDecimal;
import java.sql.*;
import java.time.*;

/** Prints what pgJDBC reads back. The test beside it knows what that should be. */
public class Jdbc {
    public static void main(String[] arguments) throws Exception {
        try (Connection connection = DriverManager.getConnection(arguments[0])) {
            Statement plain = connection.createStatement();
            plain.execute("create table t (n int, s text, d number(9, 2), f float, b boolean, y binary,"
                + " day date, ntz timestamp_ntz, ltz timestamp_ltz)");
            connection.setAutoCommit(false);
            connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
            insert(connection);
            Savepoint mark = connection.setSavepoint();
            System.out.println("deleted " + plain.executeUpdate("delete from t"));
            connection.rollback(mark);
            connection.commit();
            select(connection);
            page(connection);
            plain.setQueryTimeout(1);
            try {
                plain.execute(arguments[1]);
            } catch (SQLException error) {
                System.out.println(error.getSQLState() + " " + connection.isValid(5));
            }
        }
    }

    static void insert(Connection connection) throws SQLException {
        PreparedStatement insert = connection.prepareStatement("insert into t values (?, ?, ?, ?, ?, ?, ?, ?, ?)");
        for (int n = 0; n < 7; n++) {
            insert.setInt(1, -n);
            insert.setString(2, n == 0 ? null : "it's \\new \uD83E\uDD86");
            insert.setBigDecimal(3, new BigDecimal("-1234.50"));
            insert.setDouble(4, 0.1);
            insert.setBoolean(5, true);
            insert.setBytes(6, new byte[] {0, -1});
            insert.setDate(7, Date.valueOf("2030-01-07"));
            insert.setTimestamp(8, Timestamp.valueOf("2030-01-07 01:02:03.5"));
            insert.setObject(9, OffsetDateTime.parse("2030-01-07T01:02:03+05:30"));
            insert.addBatch();
        }
        System.out.println("inserted " + java.util.Arrays.stream(insert.executeBatch()).sum());
    }

    /** From the sixth run on, the driver asks for binary results. */
    static void select(Connection connection) throws SQLException {
        PreparedStatement select = connection.prepareStatement("select * from t where n = ?");
        for (int n = 0; n < 7; n++) {
            select.setLong(1, -n);
            ResultSet row = select.executeQuery();
            row.next();
            for (int column = 1; column <= 8; column++) {
                Object value = row.getObject(column);
                System.out.print((value instanceof byte[] ? java.util.Arrays.toString((byte[]) value) : value) + "|");
            }
            System.out.println(row.getObject(9, OffsetDateTime.class));
        }
    }

    static void page(Connection connection) throws SQLException {
        Statement paged = connection.createStatement();
        paged.setFetchSize(2);
        int sum = 0;
        for (ResultSet rows = paged.executeQuery("select n from t"); rows.next(); ) {
            sum += rows.getInt("N");
        }
        System.out.println("sum " + sum);
    }
}
