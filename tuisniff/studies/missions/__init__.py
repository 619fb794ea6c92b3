"""Missions: goals that are judged live from the real model. See docs/reference/missions.md."""
