"""Plain values that the layers pass around: catalog records, parameters, bind values and results."""
