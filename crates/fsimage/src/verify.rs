use howdah_core::{Context, Location};

use crate::image::newest_image;
use crate::{Browser, Error, Image, Result, XmlOptions, checksum, write_xml};

/// What [`verify`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verification {
    /// The file that was checked.
    pub location: Location,
    /// The image, unless it is too damaged to open.
    pub image: Option<Image>,
    /// Whether its MD5 is the one in the `.md5` file beside it; `None` without such a file.
    pub checksum_matches: Option<bool>,
    /// The first fault in its structure.
    pub damage: Option<String>,
}

impl Verification {
    /// Whether nothing is wrong with it.
    pub fn is_fine(&self) -> bool {
        self.checksum_matches != Some(false) && self.damage.is_none()
    }
}

/// Checks an image against its `.md5` file, decodes every section, and checks that the inodes
/// form one tree with all that the snapshots need.
///
/// ```
/// use fsimage::{Context, Location};
///
/// # let path = "../../fixtures/fsimage/tour/plain.img";
/// assert!(fsimage::verify(&Location::local(path), &Context::new())?.is_fine());
/// # Ok::<(), fsimage::Error>(())
/// ```
///
/// # Errors
///
/// If the file cannot be read, or is no image. Damage is a result, not an error.
pub fn verify(location: &Location, context: &Context) -> Result<Verification> {
    let location = newest_image(location)?;
    let checksum_matches = match checksum::read_side_file(&checksum::side_file(&location))? {
        Some(expected) => Some(checksum::of_file(&location, context)? == expected),
        None => None,
    };
    let mut image = None;
    let damage = match Image::open(&location, context)
        .and_then(|opened| check_structure(image.insert(opened), context))
    {
        Ok(()) => None,
        Err(Error::Damaged { reason, .. }) => Some(reason),
        Err(Error::Unsupported { reason, .. }) if checksum_matches == Some(false) => Some(reason),
        Err(error) => return Err(error),
    };
    Ok(Verification { location, image, checksum_matches, damage })
}

fn check_structure(image: &Image, context: &Context) -> Result<()> {
    // Printing is the one job that decodes every record of every section.
    write_xml(image, std::io::sink(), &XmlOptions::new(), context)?;
    let browser = Browser::load(image, context)?;
    browser.check_snapshots()?;
    match browser.unreachable_inodes() {
        0 => Ok(()),
        count => Err(Error::damaged(
            image.name(),
            format!("neither the root nor a snapshot leads to {count} of its inodes"),
        )),
    }
}
