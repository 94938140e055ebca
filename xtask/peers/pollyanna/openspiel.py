"""OpenSpiel's hearts, as an oracle for the rules and as an opponent.

A game is a line of numbers: where cards are passed, the 52 cards as they are dealt round the table, and then each card
that is passed or played. A card is 4 * rank + suit, with the suits in the order clubs, diamonds, hearts, spades.

`games N` prints N random games. After each come a bar and the legal cards at each turn, as bits, and then a bar and
the four scores. `ismcts SIMULATIONS UCT_C` reads games so far, and prints the next card and the seconds that it took.
"""

import random
import sys
import time

import pyspiel

GAME = pyspiel.load_game("hearts")
ALL_POINTS = 26
SEATS, DECK, PASSED = 4, 52, 3


def games(count: int) -> None:
    rng = random.Random(0)
    for _ in range(count):
        state, legal = GAME.new_initial_state(), []
        while not state.is_terminal():
            actions = state.legal_actions()
            if not state.is_chance_node():
                legal.append(sum(1 << action for action in actions))
            state.apply_action(rng.choice(actions))
        print(*state.history(), "|", *legal, "|", *(ALL_POINTS - int(reward) for reward in state.returns()))


def as_first_to_pass(history: list[int]) -> list[int]:
    """While cards are passed, turns the table so that the seat to move passes first. It knows just what it knew.

    OpenSpiel's guess at the hidden cards is not a legal deal once a seat has been passed cards that it has yet to see,
    and its search then crashes.
    """
    direction, deal, moves = history[0], history[1 : 1 + DECK], history[1 + DECK :]
    seat = len(moves) // PASSED
    if direction == 0 or seat >= SEATS:
        return history
    return [direction, *deal[seat:], *deal[:seat], *moves[seat * PASSED :]]


def ismcts(simulations: int, uct_c: float) -> None:
    most_visited, any_samples = pyspiel.ISMCTSFinalPolicyType.MAX_VISIT_COUNT, -1
    evaluator = pyspiel.RandomRolloutEvaluator(1, 0)
    bot = pyspiel.ISMCTSBot(0, evaluator, uct_c, simulations, any_samples, most_visited, False, False)
    for line in sys.stdin:
        state = GAME.new_initial_state()
        for action in as_first_to_pass([int(number) for number in line.split()]):
            state.apply_action(action)
        began = time.process_time()
        print(bot.step(state), time.process_time() - began, flush=True)


if __name__ == "__main__":
    if sys.argv[1] == "games":
        games(int(sys.argv[2]))
    else:
        ismcts(int(sys.argv[2]), float(sys.argv[3]))
