package dev.coppice.autoconfigure.jdbc;

import com.zaxxer.hikari.HikariConfigMXBean;
import com.zaxxer.hikari.HikariDataSource;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.CoppiceAutoConfiguration;
import dev.coppice.autoconfigure.coverage.Coverage;
import dev.coppice.autoconfigure.jdbc.call.JdbcTimeouts;
import dev.coppice.autoconfigure.jdbc.pool.Pools;
import dev.coppice.autoconfigure.settings.ConditionalOnIntegration;
import dev.coppice.autoconfigure.settings.CoppiceProperties;
import dev.coppice.autoconfigure.settings.SheddingSwitch;
import dev.coppice.autoconfigure.support.Runtimes;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.jdbc.DataSourceUnwrapper;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.ImportRuntimeHints;
import org.springframework.util.function.SingletonSupplier;

/** Makes {@link DataSource} beans honour cancellation, and gives their pools gates. */
@AutoConfiguration(after = CoppiceAutoConfiguration.class)
@ConditionalOnIntegration("jdbc")
@ConditionalOnBean(SheddingSwitch.class)
@ImportRuntimeHints(JdbcHints.class)
public final class CoppiceJdbcAutoConfiguration {

    @Bean
    static DataSourcePostProcessor coppiceDataSourcePostProcessor(
            ObjectProvider<CoppiceProperties> properties, ObjectProvider<SheddingSwitch> shedding,
            ConfigurableListableBeanFactory beans) {
        return new DataSourcePostProcessor(new Pools(beans, timeouts(properties), shedding::getObject));
    }

    @Bean
    SmartInitializingSingleton coppiceConnectionFindings(
            ObjectProvider<TaskRuntime> runtimes, DataSourcePostProcessor sources, ObjectProvider<Coverage> coverage,
            ConfigurableListableBeanFactory beans) {
        return () -> {
            coverage.ifAvailable(report -> report.add(sources::coverage));
            Runtimes.forEach(runtimes, sources.pools()::attachTo);
            if (DataSourcePostProcessor.SPRING_JDBC) {
                TransactionManagers.useGuardedBeans(beans);
            }
        };
    }

    private static Supplier<JdbcTimeouts> timeouts(ObjectProvider<CoppiceProperties> properties) {
        return SingletonSupplier.of(() -> new JdbcTimeouts(properties.getObject().jdbc().cancelTimeout().toNanos()));
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = {
        "org.springframework.transaction.jta.JtaTransactionManager", "jakarta.transaction.UserTransaction"})
    static class Jta {

        @Bean
        static BeanPostProcessor coppiceJtaPostProcessor(ObjectProvider<CoppiceProperties> properties) {
            return JtaCommits.postProcessor(timeouts(properties));
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass({DataSourcePoolMetadataProvider.class, HikariDataSource.class})
    static class PoolMetadata {

        /** Boot reads a field of the pool for its {@code jdbc.connections} meters, and a proxy's fields are empty. */
        @Bean
        static BeanPostProcessor coppicePoolMetadataPostProcessor() {
            return new BeanPostProcessor() {
                @Override
                public Object postProcessAfterInitialization(Object bean, String beanName) {
                    if (bean instanceof DataSourcePoolMetadataProvider provider && bean.getClass().isSynthetic()) {
                        return (DataSourcePoolMetadataProvider) source -> provider.getDataSourcePoolMetadata(
                                unproxied(source));
                    }
                    return bean;
                }
            };
        }

        private static DataSource unproxied(DataSource source) {
            DataSource pool = DataSourceUnwrapper.unwrap(source, HikariConfigMXBean.class, HikariDataSource.class);
            return pool != null && AopProxyUtils.getSingletonTarget(pool) instanceof DataSource raw ? raw : source;
        }
    }
}
