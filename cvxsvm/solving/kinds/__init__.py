"""A Solution for each kind of statement, with the polish and the certificate that fit it."""
