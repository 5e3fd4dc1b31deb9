"""From a builder, a record or CVXPY's trees to formulas in symbols."""
