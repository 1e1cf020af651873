package dev.coppice.autoconfigure.redis;

import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.CoppiceAutoConfiguration;
import dev.coppice.autoconfigure.settings.ConditionalOnIntegration;
import dev.coppice.autoconfigure.support.Runtimes;
import java.util.stream.Stream;
import org.apache.commons.logging.LogFactory;
import org.redisson.Redisson;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.util.ClassUtils;

/** Makes a write to Redis an effect and a stream's record a root, and lets a cancellation interrupt a read. */
@AutoConfiguration(after = CoppiceAutoConfiguration.class)
@Conditional(CoppiceRedisAutoConfiguration.AnyClient.class)
@ConditionalOnIntegration("redis")
@ConditionalOnSingleCandidate(TaskRuntime.class)
public final class CoppiceRedisAutoConfiguration {

    @Bean
    SmartInitializingSingleton coppiceRedisReads(ObjectProvider<TaskRuntime> runtimes) {
        return () -> Runtimes.forEach(runtimes, runtime -> runtime.addInterruptRule(new RedisReads()));
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(RedisConnectionFactory.class)
    static class SpringData {

        @Bean
        static SpringDataConnections coppiceRedisConnections() {
            return new SpringDataConnections();
        }

        @Bean
        static StreamListeners coppiceRedisStreamListeners(ObjectProvider<TaskRuntime> runtime) {
            return new StreamListeners(runtime);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(Redisson.class)
    static class OfRedisson {

        @Bean
        static BeanPostProcessor coppiceRedissonPostProcessor() {
            return new BeanPostProcessor() {
                @Override
                public Object postProcessBeforeInitialization(Object bean, String name) {
                    try {
                        if (bean instanceof Redisson) {
                            RedissonCommands.install(bean);
                        }
                    } catch (LinkageError otherVersion) {
                        LogFactory.getLog("dev.coppice").warn("Coppice cannot see the writes of this version of "
                                + "Redisson, so a quick one does not count as an effect.", otherVersion);
                    }
                    return bean;
                }
            };
        }
    }

    static final class AnyClient implements Condition {
        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            return Stream.of("io.lettuce.core.RedisClient", "redis.clients.jedis.Jedis", "org.redisson.Redisson",
                            "org.springframework.data.redis.connection.RedisConnectionFactory")
                    .anyMatch(client -> ClassUtils.isPresent(client, context.getClassLoader()));
        }
    }
}
