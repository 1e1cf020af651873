package dev.coppice.autoconfigure.jdbc;

import static java.util.Objects.requireNonNull;

import dev.coppice.autoconfigure.jdbc.call.JdbcTimeouts;
import dev.coppice.autoconfigure.jdbc.guard.GuardedConnection;
import dev.coppice.spi.Caller;
import dev.coppice.spi.Cancellation;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.jta.JtaTransactionManager;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Gives a JTA transaction what {@link GuardedConnection} gives a local one. Its manager commits through XA resources,
 * which no {@code DataSource} sees.
 */
record JtaCommits(Supplier<JdbcTimeouts> timeouts) implements TransactionExecutionListener {

    /** The listener is no bean, or Boot would add it to every other transaction manager. */
    static BeanPostProcessor postProcessor(Supplier<JdbcTimeouts> timeouts) {
        return new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object bean, String beanName) {
                if (bean instanceof JtaTransactionManager manager) {
                    manager.addListener(new JtaCommits(timeouts));
                }
                return bean;
            }
        };
    }

    @Override
    public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
        if (failure == null && Caller.current() instanceof Caller caller
                && TransactionSynchronizationManager.isSynchronizationActive()) {
            TransactionSynchronizationManager.registerSynchronization(
                    new Completion(timeouts.get(), caller.cancellation()));
        }
    }

    /** It comes first, so that the application's callbacks after the commit can be interrupted again. */
    private static final class Completion implements TransactionSynchronization {
        private final JdbcTimeouts timeouts;
        private final @Nullable Cancellation begunUnder;
        private Caller.@Nullable Deferral holding;

        Completion(JdbcTimeouts timeouts, @Nullable Cancellation begunUnder) {
            this.timeouts = timeouts;
            this.begunUnder = begunUnder;
        }

        @Override
        public void beforeCommit(boolean readOnly) {
            Caller caller = Caller.current();
            if (timeouts.forbidsCommit(caller, begunUnder)) {
                throw requireNonNull(JdbcTimeouts.cancellationOf(caller)).asException();
            }
            if (caller != null && !readOnly) {
                caller.beginEffect("a commit");
            }
        }

        @Override
        public void beforeCompletion() {
            if (holding == null && Caller.current() instanceof Caller caller) {
                holding = caller.deferInterrupts();
            }
        }

        @Override
        public void afterCommit() {
            if (holding != null) {
                holding.close();
                holding = null;
            }
        }

        @Override
        public void afterCompletion(int status) {
            afterCommit();
        }

        @Override
        public int getOrder() {
            return HIGHEST_PRECEDENCE;
        }
    }
}
