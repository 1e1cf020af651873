package dev.coppice.autoconfigure;

import org.springframework.boot.autoconfigure.AutoConfigurationImportFilter;
import org.springframework.boot.autoconfigure.AutoConfigurationMetadata;
import org.springframework.context.EnvironmentAware;
import org.springframework.core.env.Environment;

/** Tomcat and Jetty are both on the class path. A test gets Tomcat, unless it sets {@code test.server=jetty}. */
public class OneServer implements AutoConfigurationImportFilter, EnvironmentAware {
    private String unwanted;

    @Override
    public void setEnvironment(Environment environment) {
        unwanted = "org.springframework.boot."
                + ("jetty".equals(environment.getProperty("test.server")) ? "tomcat." : "jetty.");
    }

    @Override
    public boolean[] match(String[] candidates, AutoConfigurationMetadata metadata) {
        boolean[] wanted = new boolean[candidates.length];
        for (int i = 0; i < candidates.length; i++) {
            wanted[i] = candidates[i] == null || !candidates[i].startsWith(unwanted);
        }
        return wanted;
    }
}
