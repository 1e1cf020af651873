package dev.coppice.autoconfigure.jdbc;

import dev.coppice.internal.thread.ThreadState;
import dev.coppice.internal.tree.Mark;
import dev.coppice.internal.tree.Node;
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
        if (failure == null && Node.current() instanceof Node node
                && TransactionSynchronizationManager.isSynchronizationActive()) {
            TransactionSynchronizationManager.registerSynchronization(new Completion(timeouts.get(), node.mark()));
        }
    }

    /** It comes first, so that the application's callbacks after the commit can be interrupted again. */
    private static final class Completion implements TransactionSynchronization {
        private final JdbcTimeouts timeouts;
        private final @Nullable Mark begunUnder;
        private @Nullable ThreadState holding;

        Completion(JdbcTimeouts timeouts, @Nullable Mark begunUnder) {
            this.timeouts = timeouts;
            this.begunUnder = begunUnder;
        }

        @Override
        public void beforeCommit(boolean readOnly) {
            if (timeouts.forbidsCommit(Node.current(), begunUnder)) {
                throw ThreadState.current().cancellation();
            }
        }

        @Override
        public void beforeCompletion() {
            if (holding == null) {
                holding = ThreadState.current();
                holding.holdInterrupts();
            }
        }

        @Override
        public void afterCommit() {
            if (holding != null) {
                holding.allowInterrupts();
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
