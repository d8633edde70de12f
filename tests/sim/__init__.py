"""Simulated nodes. They speak the real protocol, and reach the real front end as a recording."""
