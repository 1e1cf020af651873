package dev.coppice.autoconfigure.web;

import dev.coppice.autoconfigure.coverage.Coverage;
import org.apache.commons.logging.LogFactory;
import org.springframework.boot.web.server.WebServer;
import org.springframework.boot.web.server.context.WebServerInitializedEvent;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.util.ClassUtils;

/** Starts to watch the server's connections, and says which ones cannot be watched. */
record DisconnectStarter(Disconnects disconnects, ApplicationContext context)
        implements ApplicationListener<WebServerInitializedEvent> {

    @Override
    public void onApplicationEvent(WebServerInitializedEvent event) {
        if (event.getApplicationContext() != context) {
            return;
        }
        WebServer server = event.getWebServer();
        if (isA(server, "org.springframework.boot.tomcat.TomcatWebServer")) {
            disconnects.start(new TomcatConnections());
            TomcatConnections.gaps(server).forEach(this::warn);
        } else if (isA(server, "org.springframework.boot.jetty.JettyWebServer")) {
            disconnects.start(new JettyConnections());
            JettyConnections.gaps(server).forEach(this::warn);
        } else {
            warn("this server: it needs Tomcat or Jetty");
        }
    }

    private boolean isA(WebServer server, String type) {
        return ClassUtils.isPresent(type, context.getClassLoader())
                && ClassUtils.resolveClassName(type, context.getClassLoader()).isInstance(server);
    }

    private void warn(String gap) {
        context.getBeanProvider(Coverage.class).ifUnique(
                coverage -> coverage.addGap("disconnects on " + gap, "the server cannot be asked about them"));
        LogFactory.getLog("dev.coppice.web").warn("cancel-on-disconnect has no effect on " + gap + ".");
    }
}
