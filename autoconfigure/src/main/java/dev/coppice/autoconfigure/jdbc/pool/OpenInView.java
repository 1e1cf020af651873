package dev.coppice.autoconfigure.jdbc.pool;

import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/** Recognises a connection that Spring's open-in-view will keep until the request ends. */
final class OpenInView {

    private static final boolean SPRING_ORM = ClassUtils.isPresent(
            "org.springframework.orm.jpa.EntityManagerHolder", OpenInView.class.getClassLoader());

    private OpenInView() {}

    /** A transaction borrows before it binds an entity manager of its own, or else is active by then. */
    static boolean keepsTheConnection() {
        if (!SPRING_ORM || TransactionSynchronizationManager.isSynchronizationActive()) {
            return false;
        }
        for (Object resource : TransactionSynchronizationManager.getResourceMap().values()) {
            String type = resource.getClass().getSimpleName();
            if (type.equals("EntityManagerHolder") || type.equals("SessionHolder")) {
                return true;
            }
        }
        return false;
    }
}
