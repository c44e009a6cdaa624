/* Preloaded by ./whorl into the system's ParaView. Expat 2.6, and Debian's updates of 2.5, may put off parsing
 * a token until more input arrives. ParaView 5.11 then cannot read VTK XML files with appended data, which
 * is what most programs write. This has VTK's parsers made with that deferral off. */
#include <expat.h>

#include <stddef.h>

/* Absent from an Expat that never defers. */
__attribute__((weak)) XML_Bool XML_SetReparseDeferralEnabled(XML_Parser parser, XML_Bool enabled);

XML_Parser XML_ParserCreate(const XML_Char *encoding) {
  XML_Parser parser = XML_ParserCreate_MM(encoding, NULL, NULL);
  if (parser && XML_SetReparseDeferralEnabled) {
    XML_SetReparseDeferralEnabled(parser, XML_FALSE);
  }
  return parser;
}
