"""What is made from whole sessions: missions, tours, claims, the scorecard, sweeps, exports and checks.

A session is a lab (a learner and its input) with its history. Missions are puzzles, and tours are guided
introductions. Claims rerun the source articles' experiments, and the scorecard compares learning rules.
Sweeps run grids of parameters, exports write pictures and data, and checks judge files against good ones.
"""
