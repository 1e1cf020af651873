package dev.coppice.test;

import java.util.Set;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** What Spring's transactions had bound to a thread at one moment. It needs spring-tx. */
record SpringTransactions(boolean active, Set<Object> resources) {

    static SpringTransactions ofThisThread() {
        return new SpringTransactions(TransactionSynchronizationManager.isActualTransactionActive(),
                Set.copyOf(TransactionSynchronizationManager.getResourceMap().keySet()));
    }

    /** Returns true if a transaction has been left open since, and unbinds it, or every later run would join it. */
    boolean unbindLeftOpen() {
        SpringTransactions now = ofThisThread();
        if (active || !now.active) {
            return false;
        }
        now.resources.stream().filter(key -> !resources.contains(key))
                .forEach(TransactionSynchronizationManager::unbindResourceIfPossible);
        TransactionSynchronizationManager.clear();
        return true;
    }
}
