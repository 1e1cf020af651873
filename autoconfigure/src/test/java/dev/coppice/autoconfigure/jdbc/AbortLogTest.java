package dev.coppice.autoconfigure.jdbc;

import static dev.coppice.autoconfigure.Support.eventually;
import static dev.coppice.autoconfigure.Support.runner;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.UnsynchronizedAppenderBase;
import dev.coppice.TaskRuntime;
import dev.coppice.autoconfigure.Support;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.datasource.DelegatingDataSource;

class AbortLogTest {
    private final CompletableFuture<Void> unblocked = new CompletableFuture<>();
    private final List<String> lines = new CopyOnWriteArrayList<>();

    @Test
    void aLoggerThatBlocksHoldsUpNoAbortAndHearsWhyOneFailed() throws SQLException {
        UnsynchronizedAppenderBase<ILoggingEvent> blocking = new UnsynchronizedAppenderBase<>() {
            @Override
            protected void append(ILoggingEvent event) {
                if (event.getMessage().contains("JDBC")) {
                    lines.add(event.getMessage());
                    unblocked.join();
                }
            }
        };
        blocking.start();
        DataSource silent = silentUntilAborted();
        runner().withPropertyValues("coppice.jdbc.cancel-timeout=10ms")
                .withBean(DataSource.class, () -> new DelegatingDataSource(silent)).run(context -> {
                    Logger logger = (Logger) LoggerFactory.getLogger("dev.coppice");
                    logger.addAppender(blocking);
                    try {
                        // Each kind of line is let through once a second, and another test may just have had it.
                        eventually(() -> {
                            Support.inATask(context.getBean(TaskRuntime.class), cancel -> {
                                try (Connection connection = context.getBean(DataSource.class).getConnection()) {
                                    cancel.run();
                                    connection.isValid(0);
                                }
                            });
                            return lines.toString().contains("is aborted") && lines.toString().contains("not stop");
                        });
                    } finally {
                        unblocked.complete(null);
                        logger.detachAppender(blocking);
                    }
                });
    }

    private static DataSource silentUntilAborted() throws SQLException {
        Semaphore aborted = new Semaphore(0);
        Connection connection = mock();
        when(connection.isValid(0)).then(_ -> {
            aborted.acquire();
            return false;
        });
        doAnswer(_ -> {
            aborted.release();
            throw new SQLException("It was closed already.");
        }).when(connection).abort(any());
        DataSource source = mock();
        when(source.getConnection()).thenReturn(connection);
        return source;
    }
}
