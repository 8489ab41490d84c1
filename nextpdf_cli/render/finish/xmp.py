"""The XMP packet in which a document claims PDF/A (ISO 19005-2, 6.6) and Factur-X."""

import re
from collections.abc import Mapping
from html import escape

from nextpdf_cli.manifest.combinations import FACTUR_X_NAME

_ALT = '<rdf:Alt><rdf:li xml:lang="x-default">{}</rdf:li></rdf:Alt>'
# Each entry of the Info dictionary, and the property that must agree with it.
_PROPERTIES = {
    "/Title": f"<dc:title>{_ALT}</dc:title>",
    "/Author": "<dc:creator><rdf:Seq><rdf:li>{}</rdf:li></rdf:Seq></dc:creator>",
    "/Subject": f"<dc:description>{_ALT}</dc:description>",
    "/Keywords": "<pdf:Keywords>{}</pdf:Keywords>",
    "/Creator": "<xmp:CreatorTool>{}</xmp:CreatorTool>",
    "/Producer": "<pdf:Producer>{}</pdf:Producer>",
}
INFO_KEYS = tuple(_PROPERTIES)

_PACKET = """<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:pdfaid="http://www.aiim.org/pdfa/ns/id/"
 xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:pdf="http://ns.adobe.com/pdf/1.3/"
 xmlns:xmp="http://ns.adobe.com/xap/1.0/">
<pdfaid:part>{part}</pdfaid:part><pdfaid:conformance>B</pdfaid:conformance>
{properties}
</rdf:Description>{extension}
</rdf:RDF></x:xmpmeta>
<?xpacket end="w"?>"""

_FACTUR_X_NAMESPACE = "urn:factur-x:pdfa:CrossIndustryDocument:invoice:1p0#"
# PDF/A wants each property outside its own schemas described in the packet.
_FACTUR_X = """
<rdf:Description rdf:about="" xmlns:fx="{namespace}">{values}</rdf:Description>
<rdf:Description rdf:about="" xmlns:pdfaExtension="http://www.aiim.org/pdfa/ns/extension/"
 xmlns:pdfaSchema="http://www.aiim.org/pdfa/ns/schema#"
 xmlns:pdfaProperty="http://www.aiim.org/pdfa/ns/property#">
<pdfaExtension:schemas><rdf:Bag><rdf:li rdf:parseType="Resource">
<pdfaSchema:schema>Factur-X PDFA Extension Schema</pdfaSchema:schema>
<pdfaSchema:namespaceURI>{namespace}</pdfaSchema:namespaceURI>
<pdfaSchema:prefix>fx</pdfaSchema:prefix>
<pdfaSchema:property><rdf:Seq>{descriptions}</rdf:Seq></pdfaSchema:property>
</rdf:li></rdf:Bag></pdfaExtension:schemas>
</rdf:Description>"""
_DESCRIPTION = """
<rdf:li rdf:parseType="Resource"><pdfaProperty:name>{}</pdfaProperty:name>
<pdfaProperty:valueType>Text</pdfaProperty:valueType><pdfaProperty:category>external</pdfaProperty:category>
<pdfaProperty:description>{}</pdfaProperty:description></rdf:li>"""

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def packet(conformance: str, info: Mapping[str, str], factur_x_profile: str | None = None) -> bytes:
    properties = "".join(
        _PROPERTIES[key].format(escape(_NOT_XML.sub(" ", text), quote=False)) for key, text in info.items()
    )
    return _PACKET.format(
        part={"pdfa-2b": 2, "pdfa-3b": 3}[conformance],
        properties=properties,
        extension=_factur_x(factur_x_profile) if factur_x_profile else "",
    ).encode()


def _factur_x(profile: str) -> str:
    properties = (
        ("DocumentFileName", FACTUR_X_NAME, "Name of the embedded XML invoice"),
        ("DocumentType", "INVOICE", "Kind of hybrid document"),
        ("Version", "1.0", "Version of the Factur-X schema"),
        ("ConformanceLevel", profile, "Factur-X profile of the embedded XML invoice"),
    )
    return _FACTUR_X.format(
        namespace=_FACTUR_X_NAMESPACE,
        values="".join(f"<fx:{name}>{value}</fx:{name}>" for name, value, _ in properties),
        descriptions="".join(_DESCRIPTION.format(name, meaning) for name, _, meaning in properties),
    )
