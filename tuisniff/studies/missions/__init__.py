"""Missions: goals that a session's referee judges on the real model. See docs/reference/missions.md."""
