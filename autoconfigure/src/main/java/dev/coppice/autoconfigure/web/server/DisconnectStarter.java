package dev.coppice.autoconfigure.web.server;

import dev.coppice.autoconfigure.coverage.Coverage;
import org.apache.commons.logging.LogFactory;
import org.springframework.boot.web.server.context.WebServerInitializedEvent;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;

/** Starts to watch the server's connections, and says which ones cannot be watched. */
public record DisconnectStarter(Disconnects disconnects, ApplicationContext context)
        implements ApplicationListener<WebServerInitializedEvent> {

    @Override
    public void onApplicationEvent(WebServerInitializedEvent event) {
        if (event.getApplicationContext() != context) {
            return;
        }
        for (ServerAdapter adapter : context.getBeanProvider(ServerAdapter.class)) {
            if (adapter.connectionsOf(event.getWebServer(), this::warn) instanceof Connections connections) {
                disconnects.start(connections);
                return;
            }
        }
        warn("this server: it needs Tomcat or Jetty");
    }

    private void warn(String gap) {
        context.getBeanProvider(Coverage.class).ifUnique(
                coverage -> coverage.addGap("disconnects on " + gap, "the server cannot be asked about them"));
        LogFactory.getLog("dev.coppice.web").warn("cancel-on-disconnect has no effect on " + gap + ".");
    }
}
