"""Make the tables in sample_data again, after a change to a simulator."""

from analytics.samples import sample_file, write_tables

write_tables(sample_file(""))
