package dev.coppice.autoconfigure.tuning;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.CoppiceAutoConfiguration;
import dev.coppice.autoconfigure.fleet.FleetTotals;
import dev.coppice.autoconfigure.settings.ConditionalOnIntegration;
import dev.coppice.autoconfigure.settings.Switches;
import dev.coppice.spi.EndpointSection;
import dev.coppice.spi.Extensions;
import java.util.List;
import java.util.Objects;
import org.springframework.aot.hint.annotation.RegisterReflectionForBinding;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.EndpointAccessResolver;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.util.StringUtils;
import org.springframework.util.function.SingletonSupplier;
import org.springframework.web.util.pattern.PathPatternParser;

/** Adds {@code /actuator/runtimetuning}, if {@code management.endpoint.runtimetuning.access} grants it. */
@AutoConfiguration(after = CoppiceAutoConfiguration.class)
@ConditionalOnIntegration("actuator")
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
@ConditionalOnSingleCandidate(TaskRuntime.class)
@Conditional(CoppiceTuningAutoConfiguration.Granted.class)
public final class CoppiceTuningAutoConfiguration {

    private static final EndpointId ID = EndpointId.of(TuningEndpoint.ID);

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnWebApplication
    @ConditionalOnAvailableEndpoint(TuningEndpoint.class)
    @RegisterReflectionForBinding({TuningEndpoint.State.class, Section.class})
    static class Endpoints {

        @Bean
        TuningEndpoint runtimeTuningEndpoint(
                TaskRuntime runtime, ObjectProvider<FleetTotals> fleet, EndpointAccessResolver access) {
            return new TuningEndpoint(Extensions.of(runtime), fleet.getIfAvailable(),
                    access.accessFor(ID, Access.NONE) == Access.UNRESTRICTED);
        }

        @Bean
        Arguments coppiceTuningArguments() {
            return new Arguments();
        }

        @Bean
        EndpointSection coppiceTuningDetails(TuningEndpoint endpoint, ObjectProvider<PathMappedEndpoints> paths) {
            return new EndpointSection(
                    "tuning", () -> new Section(fromTheRuntime(paths.getObject()), endpoint.overrides()));
        }

        /** Relative, because a proxy may have put a prefix on both. */
        private static String fromTheRuntime(PathMappedEndpoints paths) {
            String runtime = Objects.requireNonNullElse(paths.getRootPath(EndpointId.of("runtime")), "");
            return "../".repeat(StringUtils.tokenizeToStringArray(runtime, "/").length)
                    + StringUtils.trimLeadingCharacter(String.valueOf(paths.getRootPath(ID)), '/');
        }

        @Configuration(proxyBeanMethods = false)
        @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
        static class Servlets {

            @Bean
            ServletGuard coppiceTuningGuard() {
                return new ServletGuard();
            }
        }

        @Configuration(proxyBeanMethods = false)
        @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
        static class Reactive {

            @Bean
            ReactiveGuard coppiceTuningGuard(ObjectProvider<PathMappedEndpoints> paths) {
                return new ReactiveGuard(SingletonSupplier.of(() ->
                        PathPatternParser.defaultInstance.parse(paths.getObject().getPath(ID) + "/**")));
            }
        }
    }

    /** What {@code /actuator/runtime} says of the tuning. The path is relative to a page beneath that. */
    record Section(String path, List<Overrides.Shown> overrides) {}

    static final class Granted implements Condition {

        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            return Switches.isTunable(context.getEnvironment());
        }
    }
}
