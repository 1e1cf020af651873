package dev.coppice.autoconfigure.aot;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariDataSource;
import dev.coppice.DeadlineExceededException;
import dev.coppice.Limit;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.CoppiceAutoConfiguration;
import dev.coppice.autoconfigure.Support;
import dev.coppice.autoconfigure.async.CoppiceAsyncAutoConfiguration;
import dev.coppice.autoconfigure.context.CoppiceContextAutoConfiguration;
import dev.coppice.autoconfigure.jdbc.CoppiceJdbcAutoConfiguration;
import dev.coppice.autoconfigure.limited.CoppiceLimitedAutoConfiguration;
import dev.coppice.autoconfigure.resilience4j.CoppiceResilience4jAutoConfiguration;
import dev.coppice.autoconfigure.scheduling.CoppiceSchedulingAutoConfiguration;
import dev.coppice.autoconfigure.shutdown.CoppiceShutdownAutoConfiguration;
import dev.coppice.spring.Limited;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;

/** What {@link AheadOfTimeTest} processes and runs. */
@Configuration(proxyBeanMethods = false)
@EnableAsync
@Import(Application.Stock.class)
@ImportAutoConfiguration({
    TaskExecutionAutoConfiguration.class, CoppiceAutoConfiguration.class, CoppiceAsyncAutoConfiguration.class,
    CoppiceContextAutoConfiguration.class, CoppiceJdbcAutoConfiguration.class,
    CoppiceLimitedAutoConfiguration.class, CoppiceResilience4jAutoConfiguration.class,
    CoppiceSchedulingAutoConfiguration.class, CoppiceShutdownAutoConfiguration.class})
class Application {
    @Bean
    HikariDataSource declaredByItsClass() {
        return DataSourceBuilder.create().type(HikariDataSource.class).url("jdbc:h2:mem:").build();
    }

    @Bean
    DataSource declaredByItsInterface() {
        return new DriverManagerDataSource("jdbc:h2:mem:");
    }

    public static void main(String[] args) {
        try (ConfigurableApplicationContext context = new SpringApplicationBuilder(Application.class)
                .main(Application.class).web(WebApplicationType.NONE)
                .properties("coppice.limits.stock.permits=1", "spring.threads.virtual.enabled=true").run(args)) {
            TaskRuntime runtime = context.getBean(TaskRuntime.class);
            context.getBean(HikariDataSource.class);
            long cancelled = context.getBeanProvider(DataSource.class).stream()
                    .map(source -> catchThrowable(() -> runtime.runScope("query", ofMillis(300), _ ->
                            new JdbcTemplate(source).execute("select sum(x * x % 7) from system_range(1, 1e12)"))))
                    .filter(DeadlineExceededException.class::isInstance).count();
            Stock stock = context.getBean(Stock.class);
            System.out.println("cancelled: " + cancelled + ", permits: " + stock.count(runtime.limit("stock"))
                    + ", async: " + stock.later().join());
        }
    }

    static class Stock {
        @Limited("stock")
        public int count(Limit limit) {
            return limit.inUse();
        }

        @Async
        public CompletableFuture<String> later() {
            return CompletableFuture.completedFuture(Support.path());
        }
    }
}
