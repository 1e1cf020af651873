package dev.coppice.benchmarks;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariDataSource;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.CoppiceAutoConfiguration;
import dev.coppice.autoconfigure.jdbc.CoppiceJdbcAutoConfiguration;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Warmup;
import org.springframework.aop.support.AopUtils;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.util.Assert;

/** A task reads 10,000 rows of three columns from PostgreSQL, through a Hikari pool with the guard and without. */
@SuppressWarnings("NullAway.Init") // JMH calls the set-up methods.
@Warmup(iterations = 10, time = 1)
public class Reading extends Workload {

    @Param({"coppice", "no proxy"})
    public String contender = "";

    private DataSource source;

    @Override
    String contender() {
        return "coppice"; // The peer differs only by the guard.
    }

    @Override
    void prepare() {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(requireNonNull(System.getenv("POSTGRES"), "Start this with benchmarks/run."));
        pool.setMaximumPoolSize(1);
        pool.setAutoCommit(false); // Or the driver would ignore a fetch size.
        source = pool;
        if (subject instanceof Contender.Coppice ours && contender.equals("coppice")) {
            AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
            context.registerBean(TaskRuntime.class, () -> ours.runtime);
            context.registerBean(DataSource.class, () -> pool);
            context.register(CoppiceAutoConfiguration.class, CoppiceJdbcAutoConfiguration.class);
            context.refresh();
            source = context.getBean(DataSource.class);
            Assert.state(AopUtils.isAopProxy(source), "The pool was not guarded.");
        }
    }

    @Benchmark
    @Row(name = "JDBC, 10,000 rows at once")
    public long atOnce() throws Exception {
        return subject.fanOut(1, _ -> read(0));
    }

    @Benchmark
    @Row(name = "JDBC, 10,000 rows, fetched 1,000 at a time")
    public long fetched() throws Exception {
        return subject.fanOut(1, _ -> read(1000));
    }

    private long read(int fetchSize) throws SQLException {
        try (Connection connection = source.getConnection();
                PreparedStatement query = connection.prepareStatement("select id, name, stock from product")) {
            query.setFetchSize(fetchSize);
            long sum = 0;
            try (ResultSet rows = query.executeQuery()) {
                while (rows.next()) {
                    sum += rows.getInt(1) + rows.getString(2).length() + rows.getLong(3);
                }
            }
            return sum;
        }
    }
}
