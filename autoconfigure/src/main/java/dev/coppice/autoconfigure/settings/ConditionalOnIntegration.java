package dev.coppice.autoconfigure.settings;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.context.annotation.Conditional;

/** Matches unless {@code coppice.<value>.enabled} is off, in any spelling that binds as false. */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Conditional(OnIntegrationCondition.class)
public @interface ConditionalOnIntegration {

    String value();
}
