"""A small mission of each kind."""

HEAD = """
title = "{}"
lab = "bank"
brief = "Do it."
hint = ["First hint", "Second hint"]
lesson = "Done."
"""
PLAY = (
    HEAD.format("Play")
    + """
question = "Why?"
controls = ["linger", "pick"]
budget = 20
par = [6, 10]
solution = [{ do = "linger", times = 6 }]
[[goal]]
text = "Be sure"
when = [{ fact = "sureness", of = { pattern = 1 }, at_least = 0.7, label = "sure of white", percent = true }]
"""
)
LESSON = (
    HEAD.format("Lesson")
    + """
kind = "lesson"
controls = ["linger", "pick", "go", "neurons"]
settings = { use_first = 2, neurons = 4 }
budget = 60
par = [16, 30]
second_cost = "neurons"
second_par = [2, 3]
solution = [{ do = "tune", neurons = 2 }, { do = "linger", times = 8 },
    { do = "pick", by = 1 }, { do = "linger", times = 8 }]
[[goal]]
text = "Hold two"
when = [{ fact = "held", at_least = 2 }]
"""
)
STARTER = """
from tuisniff import Rule
class Stuck(Rule):
    def reset(self, neurons, inputs, rng): self.expectations = rng.uniform(-0.1, 0.1, (neurons, inputs))
    def shout(self, x): return -((self.expectations - x) ** 2).sum(1)
    def learn(self, x, winner, rng): self.expectations[winner] += 0 * (x - self.expectations[winner])
"""
MENDED = STARTER.replace("+= 0 *", "+= 0.5 *")
RULE = (
    HEAD.format("Rule")
    + f"""
kind = "rule"
starter = '''{STARTER}'''
mended = '''{MENDED}'''
settings = {{ use_first = 2 }}
trial = [{{ do = "go", steps = 40 }}]
cost = "lines"
par = [1, 3]
[[goal]]
text = "Hold two"
when = [{{ fact = "held", at_least = 2 }}]
"""
)
CASE = """
[[case]]
name = "{}"
deal = [{{ do = "brainwash" }}, {{ do = "pick", number = {} }}]
looks = [{{ do = "linger", times = 9 }}]
found = [{{ fact = "held", at_least = 1 }}]
"""
DUEL = (
    HEAD.format("Duel")
    + """
kind = "duel"
rounds = 3
show = ["Input"]
cost = "lost"
par = [0, 1]
[[goal]]
text = "Win two"
when = [{ fact = "won", at_least = 2 }]
"""
    + CASE.format("white", 1)
    + CASE.format("black", 2)
)
KINDS = {"play": PLAY, "lesson": LESSON, "rule": RULE, "duel": DUEL}


def mission_in(lab, condition, starter="", mended="", more=""):
    """With one goal, and three stars for meeting it. With a `starter`, it is a rule mission."""
    text = HEAD.format("Task").replace('"bank"', f'"{lab}"') + f"par = [10000, 10000]\nseeds = 1\n{more}\n"
    if starter:
        text += f"kind = 'rule'\nstarter = '''{starter}'''\nmended = '''{mended}'''\n"
    return text + f'[[goal]]\ntext = "Do it"\nwhen = [{{ {condition} }}]\n'
