package dev.coppice.benchmarks;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import dev.coppice.autoconfigure.CoppiceAutoConfiguration;
import dev.coppice.autoconfigure.jdbc.CoppiceJdbcAutoConfiguration;
import dev.coppice.autoconfigure.web.CoppiceWebAutoConfiguration;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.springframework.aop.support.AopUtils;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.AnnotatedBeanDefinitionReader;
import org.springframework.mock.env.MockPropertySource;
import org.springframework.mock.web.MockHttpServletRequest;
import org.springframework.mock.web.MockHttpServletResponse;
import org.springframework.mock.web.MockServletContext;
import org.springframework.util.Assert;
import org.springframework.web.context.support.GenericWebApplicationContext;

/**
 * One request through Coppice's filter, with a query and without, on a Hikari pool of an {@link IdleDriver}. The
 * difference between the two, less the same difference without Coppice, is what Coppice adds to a query. Run it with
 * {@code -prof gc} for the bytes.
 */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 4, time = 1)
@Fork(value = 1, jvmArgs = {"-Djmh.executor=VIRTUAL", "-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch"})
@SuppressWarnings("NullAway.Init") // JMH calls the set-up methods.
public class Querying {

    @Param({"plain", "coppice", "shedding"})
    public String service = "";

    private final GenericWebApplicationContext context = new GenericWebApplicationContext(new MockServletContext());
    private final MockHttpServletRequest request = new MockHttpServletRequest("GET", "/products/1000");
    private final MockHttpServletResponse response = new MockHttpServletResponse();
    private final FilterChain query = (_, _) -> read();
    /** With a real driver these are never optimised away, as they would be here without Coppice. */
    private final Object[] escaped = new Object[3];
    private Filter filter = (in, out, chain) -> chain.doFilter(in, out);
    private DataSource source;
    private int length;

    @Setup
    public void start() {
        HikariDataSource pool = new HikariDataSource();
        pool.setDataSource(new IdleDriver());
        context.registerBean(HikariDataSource.class, () -> pool);
        boolean plain = service.equals("plain");
        if (!plain) {
            context.getEnvironment().getPropertySources().addFirst(new MockPropertySource()
                    .withProperty("coppice.web.request-timeout", "5s")
                    .withProperty("coppice.web.shedding.enabled", service.equals("shedding")));
            new AnnotatedBeanDefinitionReader(context).register(CoppiceAutoConfiguration.class,
                    CoppiceJdbcAutoConfiguration.class, CoppiceWebAutoConfiguration.class);
        }
        context.refresh();
        source = context.getBean(DataSource.class);
        Assert.state(AopUtils.isAopProxy(source) != plain, "Only Coppice's pool is guarded.");
        if (!plain) {
            filter = requireNonNull(context.getBean("coppiceRequestFilter", FilterRegistrationBean.class).getFilter());
        }
    }

    @TearDown
    public void stop() {
        context.close();
    }

    @Benchmark
    public int withoutAQuery() throws Exception {
        return serve((_, _) -> {});
    }

    @Benchmark
    public int withAQuery() throws Exception {
        return serve(query);
    }

    private int serve(FilterChain handler) throws Exception {
        request.clearAttributes();
        filter.doFilter(request, response, handler);
        return length;
    }

    /** Makes the calls that {@code JdbcTemplate} would. */
    private void read() {
        try (Connection connection = source.getConnection();
                PreparedStatement statement = connection.prepareStatement("select name from product where id = ?")) {
            statement.setInt(1, 1000);
            try (ResultSet rows = statement.executeQuery()) {
                escaped[0] = connection;
                escaped[1] = statement;
                escaped[2] = rows;
                while (rows.next()) {
                    length += rows.getString(1).length();
                }
            }
        } catch (SQLException failure) {
            throw new IllegalStateException(failure);
        }
    }
}
