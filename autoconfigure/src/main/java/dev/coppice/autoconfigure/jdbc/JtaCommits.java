package dev.coppice.autoconfigure.jdbc;

import dev.coppice.internal.tree.Mark;
import dev.coppice.internal.tree.Node;
import dev.coppice.internal.tree.Strand;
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
record JtaCommits(Supplier<Patience> patience) implements TransactionExecutionListener {

    /** The listener is no bean, or Boot would add it to every other transaction manager. */
    static BeanPostProcessor postProcessor(Supplier<Patience> patience) {
        return new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object bean, String beanName) {
                if (bean instanceof JtaTransactionManager manager) {
                    manager.addListener(new JtaCommits(patience));
                }
                return bean;
            }
        };
    }

    @Override
    public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
        if (failure == null && Strand.currentNode() instanceof Node node
                && TransactionSynchronizationManager.isSynchronizationActive()) {
            TransactionSynchronizationManager.registerSynchronization(new Completion(patience.get(), node.mark()));
        }
    }

    /** It comes first, so that the application's callbacks after the commit can be interrupted again. */
    private static final class Completion implements TransactionSynchronization {
        private final Patience patience;
        private final @Nullable Mark begunUnder;
        private @Nullable Strand holding;

        Completion(Patience patience, @Nullable Mark begunUnder) {
            this.patience = patience;
            this.begunUnder = begunUnder;
        }

        @Override
        public void beforeCommit(boolean readOnly) {
            if (patience.forbidsCommit(Strand.currentNode(), begunUnder)) {
                throw Strand.current().cancellation();
            }
        }

        @Override
        public void beforeCompletion() {
            if (holding == null) {
                holding = Strand.current();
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
