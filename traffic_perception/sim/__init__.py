"""A rendered road and a vehicle that obeys the decision."""
