"""What is made from whole sessions: missions, tours, claims, the scorecard, sweeps, exports and checks."""
