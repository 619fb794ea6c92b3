"""The series lab: a detector learns a time series row by row, and raises an alarm at what is unusual."""
