"""A lifetime set against the clock: its routine, its timetable, and the calendar, which SimPy keeps."""
