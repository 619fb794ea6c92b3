"""Missions: puzzles in which the player must bring a real learner to a goal, at as low a cost as they can.

Each is a TOML file. An `Attempt` watches the player's session, limits what they may do, and awards up to
three stars. See docs/reference/missions.md.

Each kind of mission has a subclass of `Attempt`, and its parts of the screen in ui/judging.py:

    play    LiveAttempt                    LiveDisplay
    lesson  Lesson, an Assignment          LessonDisplay
    rule    RuleAssignment, an Assignment  RuleDisplay
    duel    Duel                           DuelDisplay
"""
