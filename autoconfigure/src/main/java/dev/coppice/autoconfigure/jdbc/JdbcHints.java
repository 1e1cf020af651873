package dev.coppice.autoconfigure.jdbc;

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
        for (Class<?> type : DriverCall.JDBC_TYPES) {
            hints.proxies().registerJdkProxy(type);
            hints.reflection().registerType(type, MemberCategory.INVOKE_PUBLIC_METHODS);
        }
        hints.proxies().registerJdkProxy(AopProxyUtils.completeJdkProxyInterfaces(DataSource.class));
        hints.reflection().registerType(DataSource.class, MemberCategory.INVOKE_PUBLIC_METHODS);
        hints.reflection().registerTypeIfPresent(
                loader, "com.zaxxer.hikari.HikariDataSource", MemberCategory.INVOKE_PUBLIC_METHODS);
        for (String type : List.of("org.h2.jdbc.JdbcStatement", "org.h2.jdbc.JdbcPreparedStatement",
                "org.mariadb.jdbc.client.impl.StandardClient")) {
            hints.reflection().registerTypeIfPresent(loader, type, MemberCategory.ACCESS_DECLARED_FIELDS);
        }
        for (String type : List.of(Driver.POSTGRES_CLASS, Driver.MARIADB_CLASS, Driver.H2_CLASS)) {
            hints.reflection().registerTypeIfPresent(loader, type);
        }
    }
}
