package dev.coppice.spi;

import dev.coppice.Priority;
import org.jspecify.annotations.Nullable;

/**
 * A bound of an integration's own, made by {@link Extensions#addGate}. It shows at the endpoint, and counts in the
 * meters, the findings and the saturation. Thread-safe.
 */
public interface Gate {

    /** Takes a permit without waiting. If none is free, it counts a refusal of that priority and answers null. */
    @Nullable Permit tryEnter(Priority priority);

    /** How many permits there are. */
    int capacity();

    /**
     * Changes that number. Shrinking takes effect as permits come back.
     *
     * @throws IllegalArgumentException unless {@code permits} is between 1 and 1,000,000
     */
    void resize(int permits);

    /** What to change if the gate is too tight, as a sentence. */
    String remedy();
}
