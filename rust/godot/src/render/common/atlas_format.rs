//! The texture formats of the atlases, which a device must support for the kernels to run.

use celestial_core::planet::tile::Sheet;
use godot::classes::rendering_device::{DataFormat, TextureUsageBits};

pub fn get_sheet_format(sheet: Sheet) -> DataFormat {
    if sheet == Sheet::Texels { DataFormat::R8G8B8A8_UNORM } else { DataFormat::R32G32B32A32_SFLOAT }
}

pub fn get_sheet_usage() -> TextureUsageBits {
    let copy_usage = TextureUsageBits::CAN_COPY_FROM_BIT | TextureUsageBits::CAN_COPY_TO_BIT;
    TextureUsageBits::SAMPLING_BIT | TextureUsageBits::STORAGE_BIT | copy_usage
}
