"""One layer through a batch of steps. Nothing flows down, so a stack runs a layer at a time."""

import numpy as np

from tuisniff.models.pooler.activity import NOBODY, Column, Engagement, Feed, Live, Room
from tuisniff.models.pooler.kernels import forks, kernel, part, rules
from tuisniff.models.pooler.kernels.chains import best_overlaps
from tuisniff.models.pooler.kernels.competition import fire, inhibit, overlap
from tuisniff.models.pooler.kernels.lowest import at_end, exceeds, learn_ends
from tuisniff.models.pooler.kernels.segments import adapt_field, learn, punish
from tuisniff.models.pooler.parameters import FORKS, HOLD, LOWEST, SEGMENTS, UNION
from tuisniff.models.pooler.synapses import OFF, ON, STABLE, Field, Segments, Wiring

NOT, NEWLY, STILL = map(int, Engagement)
_, PREDICTED, BURSTING, HELD = map(int, Column)


@kernel
def sense(batch: np.ndarray, feed: Feed) -> None:
    """Fill `feed` from a sensor's booleans."""
    end = 0
    for index in range(len(batch)):
        step = feed.steps[index]
        step["start"] = step["stable_end"] = end
        for bit in range(batch.shape[1]):
            feed.bits[end] = bit
            end += batch[index, bit]
        step["end"] = end


@kernel
def run(
    constants: np.ndarray,
    wiring: Wiring,
    now: Live,
    room: Room,
    feed: Feed,
    chance: np.ndarray,
    learning: bool,
    output: Feed,
    kinds: np.ndarray,
) -> None:
    """Take a step for each of `feed`, and fill `output` and the blank `kinds`, which gets `Column`s."""
    settings, numbers = constants[0], now.numbers[0]
    field, distal, proximal, votes, doubt, endings, tie_breaks = wiring
    rule, cells, end = settings["rule"], len(room.scores), np.int64(0)
    for index in range(len(kinds)):
        below, step = feed.steps[index], output.steps[index]
        on, stable = feed.bits[below["start"] : below["end"]], feed.bits[below["start"] : below["stable_end"]]
        key, was_engaged = settings["key"] + 4 * numbers["moment"], numbers["engagement"] != NOT
        begin(now, room)
        last, predicted = room.cells[: numbers["columns_before"]], now.predicted[: numbers["predicted"]]
        ended = at_end(constants, doubt, last)
        step["went_on"] = exceeds(endings, last, settings["ending"])
        known, whole = (below["foreseen"], below["columns"]) if rule == FORKS else (len(stable), len(on))
        engaged = known > settings["engage"] * whole
        numbers["engagement"] = NOT if not engaged else STILL if was_engaged else NEWLY

        # The columns compete.
        count, fresh, at_fork, competes = settings["active_columns"], np.bool_(False), False, True
        if rule != FORKS:
            if rule == HOLD or rule == SEGMENTS:  # noqa: SIM109
                overlap(field, proximal, settings, stable, room, room.steady)
            overlap(field, proximal, settings, on, room, now.from_input)
        if rule == HOLD:
            rules.excite_hold(settings, now, room, chance[index])
        elif rule == SEGMENTS:
            rules.excite_segments(settings, now, room)
        elif rule == UNION:
            gathers = engaged or settings["reset_on_disengage"] != 0
            fresh = gathers and engaged != was_engaged
            count = rules.excite_union(settings, now, room, gathers, fresh)
        elif rule == FORKS and engaged:
            competes, at_fork = forks.poll(settings, votes, now, room, below, stable, learning)
        elif rule == FORKS:
            competes = False
            for column in range(len(tie_breaks)):
                now.from_input[column] = 0
        else:
            for column in range(len(tie_breaks)):
                room.excitation[column] = now.from_input[column]
        won = inhibit(room.excitation, tie_breaks, count, room.keys, now.columns) if competes else 0

        # Their cells fire.
        if rule == FORKS:
            numbers["clear"] = engaged and len(stable) <= settings["clear"] * below["foreseen"]
            if engaged and won < count:  # no label was recalled: make one, or keep the last, or go without
                invents = competes and learning and numbers["clear"] != 0
                won = count if invents else 0 if at_fork else len(last)
                for place in range(won):
                    now.columns[place] = int(chance[index, place]) if invents else room.columns[place]
        numbers["columns"], columns = won, now.columns[:won]
        if rule == FORKS:
            forks.wear(now, below["foreseen"])
        else:
            fire(distal, settings["distal"], now, room, rule == UNION, key)
        if rule == HOLD and len(stable):
            rules.settle_hold(settings, now, room)
        elif rule == SEGMENTS:
            rules.settle_segments(settings, now, room)
        elif rule == UNION:
            rules.settle_union(settings, now, room, fresh)
        elif rule == LOWEST:
            numbers["unbroken"] = numbers["unbroken"] + 1 if won else 0
        tally(now, room, predicted, step)

        # They learn.
        if learning and rule == FORKS and numbers["clear"] and won:
            forks.vote(settings, votes, stable, columns, room)
        elif learning and rule != FORKS:
            learners = 0
            for column in columns:
                if rule != UNION or fresh or now.winners[column] != room.winners[column]:
                    room.picked[learners] = column * cells + now.winners[column]
                    learners += 1
            learn(distal, settings["distal"], room.picked[:learners], room.active, last, key + 1, room.drawn)
            punish(distal, settings["distal"], predicted, now.active, room.active)
            if rule == LOWEST:
                learn_ends(settings, doubt, endings, numbers, last, step)
            elif rule != UNION or engaged:
                adapting = sort_out(settings, now, room, on, stable)
                adapt_field(field, settings["proximal"], room.picked[:adapting], room.states)
                growing = room.picked[adapting : adapting if rule == HOLD else won]
                learn(proximal, settings["proximal"], growing, room.states, stable, key + 2, room.drawn)
                for bit in on:
                    room.states[bit] = OFF

        # They pass their activity up, and predict.
        start, end = end, finish(now, room, ended, output.bits, end, step, kinds[index])
        if rule == FORKS:  # a layer without segments expects no change
            numbers["predicted"] = won
            for place in range(won):
                now.predicted[place] = columns[place]
        else:
            active, enough = output.bits[start:end], settings["predict_threshold"]
            numbers["predicted"] = best_overlaps(distal, active, now.depolarisation, enough, now.predicted)


@kernel
def overlaps(
    constants: np.ndarray, field: Field, proximal: Segments, room: Room, on: np.ndarray, found: np.ndarray
) -> None:
    overlap(field, proximal, constants[0], on, room, found)


@part
def begin(now: Live, room: Room) -> None:
    """Move the last step's activity into `room`."""
    numbers, cells = now.numbers[0], len(room.scores)
    numbers["columns_before"], numbers["bursts_before"] = numbers["columns"], 0
    for place in range(numbers["columns"]):
        column = room.columns[place] = now.columns[place]
        room.cells[place] = column * cells + now.winners[column]
        numbers["bursts_before"] += now.bursting[column]
        room.winners[column], now.winners[column], now.bursting[column] = now.winners[column], NOBODY, False
        before, after = room.active[column * cells :], now.active[column * cells :]
        for cell in range(cells):
            before[cell], after[cell] = after[cell], OFF


@part
def tally(now: Live, room: Room, predicted: np.ndarray, step: np.void) -> None:
    """Count the columns that are on, those of them that do not burst, and those predicted in vain."""
    cells = np.uint32(len(room.scores))
    step["columns"] = step["foreseen"] = now.numbers[0]["columns"]
    for column in now.columns[: step["columns"]]:
        step["foreseen"] -= now.bursting[column]
    step["mistaken"] = 0
    step["anomaly"] = (step["columns"] - step["foreseen"]) / max(step["columns"], 1)
    for cell in predicted:
        column = np.uint32(cell) // cells
        step["mistaken"] += now.winners[column] == NOBODY and not room.marks[column]
        room.marks[column] = True
    for cell in predicted:
        room.marks[np.uint32(cell) // cells] = False


@part
def sort_out(settings: np.void, now: Live, room: Room, on: np.ndarray, stable: np.ndarray) -> int:
    """Spell the input out in `room.states`, and list the active columns in `room.picked`.

    First come those that learn it on their birth segment, as that fits it best. Return how many they are.
    """
    for place in range(len(on)):
        room.states[on[place]] = STABLE if place < len(stable) else ON
    adapting, growing = 0, now.numbers[0]["columns"]
    for column in now.columns[:growing]:
        fits = room.born[column] >= room.grown[column] and room.born[column] >= settings["new_synapses"]
        if now.from_input[column] > 0 if settings["rule"] == HOLD else fits:
            room.picked[adapting] = column
            adapting += 1
        else:
            growing -= 1
            room.picked[growing] = column
    return adapting


@part
def finish(
    now: Live, room: Room, ended: bool, bits: np.ndarray, end: int, step: np.void, kinds: np.ndarray
) -> int:
    """Leave `room` blank, and list the active cells in `bits` from `end` on. Return the new end."""
    numbers, cells = now.numbers[0], len(room.scores)
    columns = now.columns[: numbers["columns"]]
    numbers["moment"] += 1
    for column in room.columns[: numbers["columns_before"]]:
        room.winners[column], before = NOBODY, room.active[column * cells :]
        for cell in range(cells):
            before[cell] = OFF
    for column in columns:
        if ended:  # start as after a gap
            now.winners[column], now.bursting[column], step["foreseen"], step["anomaly"] = 0, True, 0, 1
            for cell in range(cells):
                now.active[column * cells + cell] = ON
        kinds[column] = (
            HELD if now.from_pooling[column] > 0 else BURSTING if now.bursting[column] else PREDICTED
        )
    step["start"] = end
    for bursting in range(2):
        step["stable_end"] = end
        for column in columns:
            for cell in range(
                column * cells, (column + 1) * cells if now.bursting[column] == bursting else 0
            ):
                bits[np.uint64(end)] = cell
                end += now.active[np.uint64(cell)] != OFF
    step["end"] = end
    return end
