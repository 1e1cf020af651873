/** Servlet requests as root scopes, with deadlines and admission. */
@NullMarked
package dev.coppice.autoconfigure.web;

import org.jspecify.annotations.NullMarked;
