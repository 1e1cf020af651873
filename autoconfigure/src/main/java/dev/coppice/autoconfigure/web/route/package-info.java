/** A request's route: its name, and shedding by it. */
@NullMarked
package dev.coppice.autoconfigure.web.route;

import org.jspecify.annotations.NullMarked;
