package dev.coppice.autoconfigure.settings;

import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.type.AnnotatedTypeMetadata;

/** The condition of {@link ConditionalOnIntegration}. */
final class OnIntegrationCondition extends SpringBootCondition {

    @Override
    public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata metadata) {
        String integration = metadata.getAnnotations().get(ConditionalOnIntegration.class).getString("value");
        String property = "coppice." + integration + ".enabled";
        boolean on = Switches.isOn(context.getEnvironment(), property, true);
        return new ConditionOutcome(on, property + " is " + on);
    }
}
