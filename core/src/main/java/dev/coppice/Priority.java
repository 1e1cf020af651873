package dev.coppice;

/** How much a tree's work matters, most first. Later releases may add more. */
public enum Priority {
    /** Work that must go through, such as a checkout. */
    CRITICAL,
    /** The default. */
    NORMAL,
    /** Work that can be done without, such as a recommendation. */
    SHEDDABLE
}
