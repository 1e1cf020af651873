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

    /** The peer's time over ours that we aim for; zero for a row that only informs. */
    double goal() default 0;
}
