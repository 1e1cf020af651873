package dev.coppice.autoconfigure.settings;

import dev.coppice.spi.InvalidSettingException;
import org.springframework.boot.web.context.reactive.ConfigurableReactiveWebEnvironment;
import org.springframework.core.env.Environment;

/** Stops start-up for settings that would leave a service believing that it is protected. */
public final class Conflicts {

    private Conflicts() {}

    /** Ahead-of-time processing has settled for good whether the replicas share their limits. */
    public static void checkBuiltWithoutAFleet(Settings settings, Environment environment) {
        if (!settings.fleetPermits().isEmpty() && SettingsBinder.isOn(environment, "coppice.fleet.enabled", true)) {
            throw new InvalidSettingException("The limits " + settings.fleetPermits().keySet() + " have fleet-permits, "
                    + "but none had when the application was processed ahead of time.",
                    "Give a limit fleet-permits in the build too, or set coppice.fleet.enabled=false.");
        }
    }

    public static void check(Settings settings, Environment environment) {
        if (!settings.get(IntegrationSettings.SHEDDING)) {
            return;
        }
        String shedding = IntegrationSettings.SHEDDING.name();
        if (!SettingsBinder.isOn(environment, "coppice.web.enabled", true)) {
            throw new InvalidSettingException(shedding + " is true, but coppice.web.enabled is false.",
                    "Remove one of them: only a request that Coppice covers can be shed.");
        }
        if (environment instanceof ConfigurableReactiveWebEnvironment) {
            throw new InvalidSettingException(shedding + " is true, but this is a reactive application.",
                    "Remove it, or serve requests with Spring MVC on Tomcat or Jetty.");
        }
    }
}
