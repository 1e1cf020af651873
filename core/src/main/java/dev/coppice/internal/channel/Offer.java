package dev.coppice.internal.channel;

/** One way for a {@link Choice} to end. What it won is written before the claim, which publishes it. */
abstract class Offer {

    private final Choice choice;

    Offer(Choice choice) {
        this.choice = choice;
    }

    /** Wins at once if it can, or else leaves itself where others can make it win. */
    abstract void post();

    /** Takes back an offer that did not win. */
    abstract void retract();

    /** Tries to make this the winner, and wakes its thread if so. */
    final boolean win() {
        if (!choice.claim(this)) {
            return false;
        }
        if (!choice.isOwnThread()) {
            choice.run();
        }
        return true;
    }

    /** Posts this as the only offer, and says whether it won in time. */
    final boolean awaitAlone(long timeout) {
        post();
        boolean won = false;
        try {
            won = choice.decide(timeout) != null;
            return won;
        } finally {
            if (!won) {
                retract();
            }
        }
    }
}
