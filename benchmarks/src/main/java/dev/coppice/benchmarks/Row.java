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

    /** Whether each peer gets a line, and not only the best. */
    boolean eachPeer() default false;
}
