package dev.coppice.spring;

import dev.coppice.Body;
import dev.coppice.Limit;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs a bean's method under a {@link Limit}, as {@link Limit#call(Body)} would. On a class, it covers every public
 * method. The permit is taken outside {@code @Transactional}, and inside {@code @Async}, {@code @Retryable} and
 * {@code @ConcurrencyLimit}; a cache hit needs none. As with those annotations, a call from within the same bean is not
 * intercepted.
 */
@Documented
@Target({ElementType.METHOD, ElementType.TYPE})
@Retention(RetentionPolicy.RUNTIME)
public @interface Limited {

    /** The name of a limit under {@code coppice.limits}. An unknown name stops start-up. */
    String value();
}
