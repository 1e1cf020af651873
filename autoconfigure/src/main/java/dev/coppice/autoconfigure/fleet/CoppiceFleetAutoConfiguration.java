package dev.coppice.autoconfigure.fleet;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.CoppiceAutoConfiguration;
import dev.coppice.autoconfigure.settings.ConditionalOnIntegration;
import dev.coppice.autoconfigure.settings.CoppiceProperties;
import dev.coppice.autoconfigure.settings.Switches;
import dev.coppice.spi.EndpointSection;
import dev.coppice.spi.Extensions;
import dev.coppice.spi.InvalidSettingException;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.annotation.RegisterReflectionForBinding;
import org.springframework.beans.factory.BeanFactoryInitializer;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.autoconfigure.condition.SearchStrategy;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.util.ClassUtils;

/** Shares the limits that have {@code fleet-permits} with the other replicas, through the application's Redis. */
@AutoConfiguration(after = CoppiceAutoConfiguration.class)
@ConditionalOnIntegration("fleet")
@ConditionalOnSingleCandidate(value = TaskRuntime.class, search = SearchStrategy.CURRENT) // A parent has its own.
@Conditional(CoppiceFleetAutoConfiguration.Shared.class)
public final class CoppiceFleetAutoConfiguration {

    private static InvalidSettingException missing(CoppiceProperties properties, String what, String remedy) {
        String limit = properties.fleetPermits().keySet().iterator().next();
        return new InvalidSettingException(
                "coppice.limits." + limit + ".fleet-permits is set, but " + what + ".",
                remedy + " Or set coppice.fleet.enabled=false, to give each instance the whole total.");
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnMissingClass("org.springframework.data.redis.connection.RedisConnectionFactory")
    static class WithoutRedis {

        @Bean
        BeanFactoryInitializer<ListableBeanFactory> coppiceFleetJoiner(CoppiceProperties properties) {
            throw missing(properties, "Spring Data Redis is not on the classpath",
                    "Add the dependency spring-boot-starter-data-redis.");
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(RedisConnectionFactory.class)
    @RegisterReflectionForBinding(FleetState.class)
    @ImportRuntimeHints(Hints.class)
    static class WithRedis {

        @Bean
        Fleet coppiceFleet(TaskRuntime runtime, CoppiceProperties properties, Environment environment,
                ObjectProvider<RedisConnectionFactory> factories) {
            String application = environment.getProperty("spring.application.name", "").strip();
            if (application.isEmpty()) {
                throw missing(properties, "spring.application.name is not",
                        "Set spring.application.name: the replicas with the same name share the permits.");
            }
            if (!(factories.getIfUnique() instanceof RedisConnectionFactory connections)) {
                throw missing(properties, "the application has no RedisConnectionFactory, or several",
                        "Add the dependency spring-boot-starter-data-redis, or mark one factory as @Primary.");
            }
            Extensions extensions = Extensions.of(runtime);
            List<Lease> leases = properties.fleetPermits().entrySet().stream().map(limit -> new Lease(
                    application, limit.getKey(), limit.getValue(), extensions.share(limit.getKey()))).toList();
            Member member = new Member(() -> environment.getProperty("HOSTNAME", "replica") + "-"
                    + HexFormat.of().toHexDigits(new SecureRandom().nextInt()), leases);
            extensions.addFindings(new FleetView(member)::findings);
            boolean lettuce = ClassUtils.isPresent("io.lettuce.core.RedisClient", Fleet.class.getClassLoader());
            return new Fleet(member, lettuce ? LettuceLink.to(connections) : new FactoryLink(connections),
                    extensions.shutdown());
        }

        /** Joins before the application's beans are made, since they may call through a limit as they start. */
        @Bean
        BeanFactoryInitializer<ListableBeanFactory> coppiceFleetJoiner(Fleet fleet) {
            return _ -> fleet.join();
        }

        @Bean
        EndpointSection coppiceFleetDetails(Fleet fleet) {
            return new EndpointSection("fleet", new FleetView(fleet.member)::state);
        }

        @Bean
        FleetTotals coppiceFleetTotals(Fleet fleet) {
            return new Totals(fleet.member, System::nanoTime);
        }

        @Configuration(proxyBeanMethods = false)
        @ConditionalOnIntegration("metrics")
        @ConditionalOnClass(MeterBinder.class)
        static class Metrics {

            @Bean
            MeterBinder coppiceFleetMeters(Fleet fleet) {
                return new FleetMeters(fleet.member);
            }
        }
    }

    static final class Shared implements Condition {

        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            return Switches.sharesALimit(context.getEnvironment());
        }
    }

    static final class Hints implements RuntimeHintsRegistrar {

        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
            hints.resources().registerPattern(SharesScript.PATH);
        }
    }
}
