package dev.coppice.benchmarks;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** A benchmark's row in the table of {@link Ratios}. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
@interface Row {
    String name();

    /** The peer's time over ours that we aim for on {@code coppice}. */
    double goal();

    /** The same on {@code jdk}; zero where there is none. */
    double onJdk() default 0;

    /** Whether each peer gets a line, and not only the best. */
    boolean eachPeer() default false;
}
