package dev.coppice.test;

import java.io.Serializable;
import java.util.Locale;

/**
 * A moment at which to cancel. Nothing in it depends on how tasks interleave.
 *
 * @param occurrence how often the task has come to that place, from 1
 * @param shared whether it is in work that is done once for everybody, and so not in each run
 */
record Point(Place place, int occurrence, Phase phase, boolean shared) implements Serializable {

    @Override
    public String toString() {
        return phase.name().toLowerCase(Locale.ROOT) + " " + place
                + (occurrence > 1 ? ", occurrence " + occurrence : "");
    }

    enum Phase { BEFORE, DURING, AFTER }
}
