package dev.coppice.autoconfigure.jdbc;

import dev.coppice.autoconfigure.jdbc.dialect.Dialect;
import dev.coppice.autoconfigure.support.Proxies;
import java.sql.DatabaseMetaData;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;

/** What a native image must know of the proxies, and of the drivers' fields. */
final class JdbcHints implements RuntimeHintsRegistrar {

    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
        hints.proxies().registerJdkProxy(DatabaseMetaData.class);
        hints.reflection().registerType(DatabaseMetaData.class, MemberCategory.INVOKE_PUBLIC_METHODS);
        hints.proxies().registerJdkProxy(
                AopProxyUtils.completeJdkProxyInterfaces(DataSource.class, Proxies.RawResource.class));
        hints.reflection().registerType(Proxies.RawResource.class, MemberCategory.INVOKE_PUBLIC_METHODS);
        hints.reflection().registerType(DataSource.class, MemberCategory.INVOKE_PUBLIC_METHODS);
        hints.reflection().registerTypeIfPresent(
                loader, "com.zaxxer.hikari.HikariDataSource", MemberCategory.INVOKE_PUBLIC_METHODS);
        for (String type : List.of("org.h2.jdbc.JdbcStatement", "org.h2.jdbc.JdbcPreparedStatement",
                "org.mariadb.jdbc.client.impl.StandardClient", "org.postgresql.core.QueryExecutorBase")) {
            hints.reflection().registerTypeIfPresent(loader, type, MemberCategory.ACCESS_DECLARED_FIELDS);
        }
        for (String type : Dialect.CLASSES) {
            hints.reflection().registerTypeIfPresent(loader, type);
        }
    }
}
