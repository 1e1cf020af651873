package dev.coppice.spi;

/** The right to use what a {@link Gate} protects, until it is released. */
public interface Permit {

    /** Gives the permit back, from any thread. Only the first call counts. */
    void release(Outcome outcome);

    /** How the work went that a permit was for. Later releases may add more. */
    enum Outcome {
        /** It did what was asked. */
        SUCCEEDED,
        /** It failed. */
        FAILED,
        /** What the gate protects said that it is overloaded. */
        OVERLOADED,
        /** It says nothing of what the gate protects: it never began, or its caller gave it up. */
        IGNORED
    }
}
