"""Big problems, solved as a few small ones from problems/ and certified on all their rows."""
