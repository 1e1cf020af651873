package dev.coppice.autoconfigure.jdbc;

import dev.coppice.autoconfigure.support.Proxies;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;

/** A configuration may give its transaction manager the pool itself, and not the bean, which is the pool's proxy. */
final class TransactionManagers {

    private TransactionManagers() {}

    /** Gives each such manager the bean, without which its transactions would be neither cancelled nor seen. */
    static void useGuardedBeans(ConfigurableListableBeanFactory beans) {
        for (DataSourceTransactionManager manager : singletons(beans, DataSourceTransactionManager.class)) {
            for (DataSource bean : singletons(beans, DataSource.class)) {
                if (bean instanceof Proxies.RawResource proxy && proxy.getWrappedObject() == manager.getDataSource()) {
                    manager.setDataSource(bean);
                }
            }
        }
    }

    /** It makes no bean that is lazy. */
    private static <T> List<T> singletons(ConfigurableListableBeanFactory beans, Class<T> type) {
        return Stream.of(beans.getBeanNamesForType(type, false, false)).map(beans::getSingleton)
                .filter(type::isInstance).map(type::cast).toList();
    }
}
