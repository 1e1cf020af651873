package dev.coppice.autoconfigure.web;

import dev.coppice.spi.InvalidSettingException;
import dev.coppice.spi.Setting;

/** Checks the settings that name a header. */
final class HeaderNames {

    private HeaderNames() {}

    static String check(Setting<String> setting, String name) {
        if (!name.matches("[A-Za-z0-9_-]+")) {
            throw new InvalidSettingException(
                    setting.name() + " is '" + name + "'.", "Set it to a header name of letters, digits and dashes.");
        }
        return name;
    }
}
