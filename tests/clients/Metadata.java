import java.sql.*;
import java.util.StringJoiner;

/** Prints what pgJDBC's DatabaseMetaData finds. The test beside it knows what that should be. */
public class Metadata {
    public static void main(String[] arguments) throws Exception {
        try (Connection connection = DriverManager.getConnection(arguments[0])) {
            DatabaseMetaData data = connection.getMetaData();
            data.getTypeInfo();
            data.getSQLKeywords();
            print(data.getSchemas(), "TABLE_SCHEM");
            print(data.getTables(null, "public", "%", new String[] {"TABLE", "VIEW"}), "TABLE_NAME", "TABLE_TYPE", "REMARKS");
            print(data.getColumns(null, "public", "customers", "%"),
                "COLUMN_NAME", "TYPE_NAME", "COLUMN_SIZE", "DECIMAL_DIGITS", "IS_NULLABLE");
            print(data.getPrimaryKeys(null, "sales", "orders"), "COLUMN_NAME", "KEY_SEQ");
            print(data.getImportedKeys(null, "sales", "orders"), "FKCOLUMN_NAME", "PKTABLE_NAME", "PKCOLUMN_NAME");
            print(data.getIndexInfo(null, "public", "customers", false, true), "INDEX_NAME", "COLUMN_NAME");
            print(data.getFunctions(null, "public", "%"), "FUNCTION_NAME");
        }
    }

    static void print(ResultSet rows, String... columns) throws SQLException {
        StringJoiner line = new StringJoiner(", ");
        while (rows.next()) {
            StringJoiner row = new StringJoiner(" ");
            for (String column : columns) row.add(rows.getString(column));
            line.add(row.toString());
        }
        System.out.println(line);
    }
}
