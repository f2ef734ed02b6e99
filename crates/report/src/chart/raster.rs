//! PNG, drawn with a font of its own so that it needs none on the machine.

use std::io;

use resvg::tiny_skia::{Color, Pixmap, Transform};
use resvg::usvg::fontdb::Database;
use resvg::usvg::{FontdbResolver, Options, Resolvers, Tree};

use super::{Chart, svg};

/// A picture up to this tall gets twice the pixels each way, for dense screens and for print.
const MOST_HEIGHT_TO_DOUBLE: f32 = 3000.0;

/// A PNG picture of some charts, one below the other.
///
/// It brings DejaVu Sans, and looks among the machine's fonts only for characters that may not be
/// in that, such as those of East Asia.
pub fn png(charts: &[Chart]) -> io::Result<Vec<u8>> {
    let drawing = svg(charts);
    let needs_more = drawing.contains(|next| next > '\u{4ff}' && !"–…".contains(next));
    let font = FontdbResolver::new(move || {
        let mut fonts = Database::new();
        fonts.load_font_data(dejavu::sans::regular().to_vec());
        if needs_more {
            fonts.load_system_fonts();
        }
        fonts.set_sans_serif_family("DejaVu Sans");
        fonts
    });
    let resolvers = Resolvers { font: &font, ..Resolvers::default() };
    let tree =
        Tree::from_str(&drawing, &Options::default(), &resolvers).map_err(io::Error::other)?;
    let size = tree.size();
    let scale = if size.height() <= MOST_HEIGHT_TO_DOUBLE { 2.0 } else { 1.0 };
    let pixels = Pixmap::new((size.width() * scale) as u32, (size.height() * scale) as u32);
    let mut pixels = pixels.ok_or_else(|| io::Error::other("the picture is too large for PNG"))?;
    pixels.fill(Color::WHITE);
    resvg::render(&tree, Transform::from_scale(scale, scale), &mut pixels.as_mut());
    Ok(encode(&pixels)?)
}

/// Opaque pixels can be stored as they are, where `Pixmap::encode_png` copies and converts them.
fn encode(opaque: &Pixmap) -> Result<Vec<u8>, ::png::EncodingError> {
    let mut file = Vec::new();
    let mut encoder = ::png::Encoder::new(&mut file, opaque.width(), opaque.height());
    encoder.set_color(::png::ColorType::Rgba);
    // Most lines of a chart repeat the one above, so trying the other filters is wasted time.
    encoder.set_filter(::png::Filter::Up);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(opaque.data())?;
    writer.finish()?;
    Ok(file)
}
